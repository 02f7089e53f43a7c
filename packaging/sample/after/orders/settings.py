"""Where the shop sends its reports."""

REPORT_REPOSITORY = "shop/reports"
REPORT_TOKEN = "@TOKEN@"
