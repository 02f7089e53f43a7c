# Proofmark and Ollama beside a forge that Compose already runs. Use it together with gitea.yaml
# or forgejo.yaml; docs/packages.md has the commands.

services:
  proofmark:
    image: ${PROOFMARK_IMAGE:-localhost/proofmark}
    restart: unless-stopped
    networks: [model]
    volumes:
      - proofmark-settings:/etc/proofmark
      - proofmark-data:/var/lib/proofmark
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    cpu_shares: 512
    mem_limit: ${PROOFMARK_MEMORY:-1g}

  ollama:
    image: docker.io/ollama/ollama:0.24.0
    restart: unless-stopped
    # Not the forge's network: no webhook can be aimed at it.
    networks: [model]
    volumes:
      - ollama-models:/root/.ollama
    environment:
      OLLAMA_NO_CLOUD: "1"
    security_opt: ["no-new-privileges:true"]
    # The forge has 1024, so its pages come first while the model reads.
    cpu_shares: 64
    mem_limit: ${OLLAMA_MEMORY:-2560m}

networks:
  model:

volumes:
  proofmark-settings:
  proofmark-data:
  ollama-models:
