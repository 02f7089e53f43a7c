//! Throwaway forges, model servers and browsers.
