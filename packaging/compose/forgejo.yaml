# Joins proofmark.yaml to a Forgejo whose service is named `server`, on the network `forgejo`.

services:
  server:
    environment:
      # Set ALLOWED_HOST_LIST to your current entries, if you have any.
      FORGEJO__webhook__ALLOWED_HOST_LIST: ${ALLOWED_HOST_LIST:-external},proofmark

  proofmark:
    networks: [forgejo]
