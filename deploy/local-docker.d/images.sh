# shellcheck shell=bash disable=SC2154
# Part of local-docker: stand-ins for a registry's images, made from this machine's own programs.

# Prints the folder of the archives. It is named after what they are made from, so a stale one is never used.
build_images() {
  local out work=$IMAGE_CACHE/work name path=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  out=$IMAGE_CACHE/$(
    {
      declare -f add_postgres busybox_image build_images
      cat "$self.d/postgres-entrypoint"
      stat -Lc '%n %s %Y' "$(command -v busybox)" /usr/lib/postgresql/*/bin/postgres
    } | sha256sum | cut -c-12
  )
  if [[ ! -d $out ]]; then
    umask 022
    rm -rf "$work"
    mkdir -p "$work"/{busybox,postgres}/{etc,root,run,usr/bin,var} "$work/archives"
    add_postgres "$work/postgres"
    install "$self.d/postgres-entrypoint" "$work/postgres/usr/local/bin/docker-entrypoint.sh"
    echo 'postgres:x:999:' >"$work/postgres/etc/group"
    install -d "$work/postgres/var/lib/postgresql"
    install -d -o 999 -g 999 -m 1777 "$work"/postgres/{run/postgresql,var/lib/postgresql/data}
    for name in busybox postgres; do
      ln -s /bin/env "$work/$name/usr/bin/env"
      ln -s ../run "$work/$name/var/run"
      printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >>"$work/$name/etc/passwd"
      printf '%s\n' root:x:0: nobody:x:65534: >>"$work/$name/etc/group"
    done
    busybox_image docker.io/library/busybox:1.37 "$work/busybox" "$work/archives/busybox.tar" \
      '{"Env":["'$path'"],"Cmd":["sh"]}'
    busybox_image docker.io/library/postgres:17 "$work/postgres" "$work/archives/postgres.tar" \
      '{"Env":["'$path'","PGDATA=/var/lib/postgresql/data"],"Entrypoint":["docker-entrypoint.sh"],"Cmd":["postgres"],
        "Volumes":{"/var/lib/postgresql/data":{}},"ExposedPorts":{"5432/tcp":{}},"StopSignal":"SIGINT"}'
    mv "$work/archives" "$out"
    rm -r "$work"
  fi
  echo "$out"
}

load_images() {
  local archive
  for archive in "$images"/*.tar; do docker load --quiet --input "$archive" >/dev/null; done
}
