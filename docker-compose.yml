# NEO4J_PASSWORD=... LEXIGRAPH_TOKEN=... docker compose up
name: lexigraph

services:
  neo4j:
    image: neo4j:5.26-community
    # The image splits NEO4J_AUTH at each slash, and would then print the password in its log or set a part of it.
    entrypoint:
      - sh
      - -c
      - |
        case "$${NEO4J_AUTH#*/}" in
          */*) echo "NEO4J_PASSWORD has a slash, which Neo4j's image cannot take. Choose one without." >&2; exit 1;;
        esac
        exec tini -g -- /startup/docker-entrypoint.sh neo4j
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to at least 8 characters, with no slash}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'cypher-shell -u neo4j -p "$${NEO4J_AUTH#*/}" "RETURN 1"']
      interval: 10s
      timeout: 20s
      retries: 12
      start_period: 30s
    restart: unless-stopped

  app:
    build: .
    # bolt:// connects directly; neo4j:// would be routed to the address that the server advertises.
    # Writes are allowed because the port below is published on loopback only.
    command:
      - sh
      - -c
      - lexigraph init --neo4j bolt://neo4j:7687 && exec lexigraph ui --address 0.0.0.0 --no-browser --allow-writes
    environment:
      LEXIGRAPH_ALLOW_HOST: "${LEXIGRAPH_ALLOW_HOST:-}"
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: "${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to at least 8 characters, with no slash}"
    ports:
      - 127.0.0.1:8501:8501
    volumes:
      - app-data:/data
    depends_on:
      neo4j:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health')"]
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 30s
    restart: unless-stopped

  service:
    build: .
    command: [lexigraph, serve, --address, 0.0.0.0, --mcp, --allow-host, service]
    environment:
      LEXIGRAPH_TOKEN: "${LEXIGRAPH_TOKEN:-}"
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: "${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to at least 8 characters, with no slash}"
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - app-data:/data
    depends_on:
      app:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8000))"]
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 30s
    # Without a token it stops and says so, and the app runs alone.
    restart: on-failure:3

volumes:
  neo4j-data:
  app-data:
