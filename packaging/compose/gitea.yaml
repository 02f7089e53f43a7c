# Joins proofmark.yaml to a Gitea whose service is named `server`, on the network `gitea`.

services:
  server:
    environment:
      # Set ALLOWED_HOST_LIST to your current entries, if you have any.
      GITEA__webhook__ALLOWED_HOST_LIST: ${ALLOWED_HOST_LIST:-external},proofmark

  proofmark:
    networks: [gitea]
