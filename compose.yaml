services:
  mirage-mcp:
    build: .
    command:
      - serve
      - --data=/data/sessions.jsonl
      - --allowed-host=${PUBLIC_HOST:-localhost}
      - --client-ip-header=CF-Connecting-IP
      - --trusted-proxy=172.30.87.2
    environment:
      IP_SALT: ${IP_SALT:?copy .env.example to .env, and set IP_SALT}
      GEO_COUNTRY_CSV: ${GEO_COUNTRY_CSV:-}
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["data:/data", "./geo:/geo:ro"]
    networks:
      default: { ipv4_address: 172.30.87.3 }
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 256m
    pids_limit: 16
    stop_grace_period: 15s
    restart: unless-stopped

  # In Cloudflare's dashboard, route PUBLIC_HOST to http://mirage-mcp:8765.
  tunnel:
    profiles: [tunnel]
    image: docker.io/cloudflare/cloudflared:latest
    command: [tunnel, --no-autoupdate, run]
    environment:
      TUNNEL_TOKEN: ${TUNNEL_TOKEN:-}
    networks:
      # The one address whose CF-Connecting-IP is believed.
      default: { ipv4_address: 172.30.87.2 }
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.87.0/29 }]
