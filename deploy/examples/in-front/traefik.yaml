# Traefik in front of a Wakeline on 127.0.0.1:8080:
#   traefik --entryPoints.web.address=:80 --providers.file.filename=traefik.yaml --global.checkNewVersion=false
# Traefik's Docker provider drops the routes of a stopped container, so put no Traefik labels on those that sleep.
http:
  routers:
    wakeline:
      # Whatever no other router takes.
      rule: PathPrefix(`/`)
      priority: 1
      service: wakeline
  services:
    wakeline:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:8080
