# shellcheck shell=bash disable=SC2154
# Part of local-cluster: images made from this machine's own programs, in place of a registry's.
# local-docker uses add_postgres, busybox_image and base_image too.

# add_postgres ROOT: the programs go where the official image has them, and so does their user.
add_postgres() {
  local root=$1 version
  version=$(find /usr/lib/postgresql -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n | tail -1)
  [[ -n $version ]] || die "Postgres is not installed. Run: $0 install"
  mkdir -p "$root"/{etc,usr/local}
  local programs=("/usr/lib/postgresql/$version"/{bin/{postgres,initdb,pg_isready,psql},lib/{plpgsql,dict_snowball}.so})
  {
    printf '%s\n' "${programs[@]}" "/usr/share/postgresql/$version" /usr/share/zoneinfo/UTC
    ldd "${programs[@]}" | grep -oP '\s\K/(usr/)?lib\S+'
  } | sort -u | xargs cp --recursive --dereference --parents --target-directory "$root"
  ln -s "../lib/postgresql/$version/bin" "$root/usr/local/bin"
  echo 'postgres:x:999:999::/tmp:/bin/sh' >"$root/etc/passwd"
}

# busybox_image NAME ROOT OUT [CONFIG]: adds a shell and its tools to the folder ROOT, archives it and deletes it.
busybox_image() {
  local name=$1 root=$2 out=$3 architecture
  local config=${4:-'{"Env":["PATH=/usr/local/bin:/jre/bin:/bin"],"Cmd":["sleep","2147483647"]}'}
  install -D "$(command -v busybox)" "$root/bin/busybox"
  install -d -m 1777 "$root/tmp"
  chroot "$root" /bin/busybox --install -s /bin
  architecture=$(dpkg --print-architecture)
  mkdir "$root.image"
  (
    cd "$root.image" || exit
    tar -cf rootfs.tar -C "$root" .
    printf '{"os":"linux","architecture":"%s","config":%s,"rootfs":{"type":"layers","diff_ids":["sha256:%.64s"]}}' \
      "$architecture" "$config" "$(sha256sum <rootfs.tar)" >image.json
    printf '[{"RepoTags":["%s"],"Config":"image.json","Layers":["rootfs.tar"]}]' "$name" >manifest.json
    tar -cf "$out.part" manifest.json image.json rootfs.tar
  )
  mv "$out.part" "$out"
  rm -r "$root" "$root.image"
}

base_image() {
  local root=$state/jre out=$state/jre.tar jdk=${IMAGE_JDK:-${JAVA_HOME:-}}
  local bin=${jdk:+$jdk/bin/}
  if [[ ! -f $out ]]; then
    rm -rf "$root" "$root.image"
    "${bin}jlink" --output "$root/jre" --no-man-pages --no-header-files --add-modules \
      java.se,jdk.crypto.ec,jdk.httpserver,jdk.jcmd,jdk.jfr,jdk.management,jdk.naming.dns,jdk.net,jdk.unsupported >&2
    "$root/jre/bin/java" -Xshare:dump >/dev/null
    "$root/jre/bin/java" -XX:+IgnoreUnrecognizedVMOptions -XX:+UseCompactObjectHeaders -Xshare:dump >/dev/null
    {
      ldd "$root/jre/bin/java" "$root"/jre/lib/{server/libjvm,libzip,libnet}.so | grep -oP '\s\K/(usr/)?lib\S+'
      # Netty's native transport links against these.
      ldconfig -p | grep -oP '=> \K.*/lib(dl|rt|pthread|gcc_s)\.so\.\d+$'
      echo /usr/lib/locale/C.utf8
    } | sort -u | xargs cp --recursive --dereference --parents --target-directory "$root"
    busybox_image local/jre:1 "$root" "$out"
  fi
  echo "$out"
}

postgres_image() {
  local root=$state/postgres out=$state/postgres.tar
  if [[ ! -f $out ]]; then
    rm -rf "$root" "$root.image"
    add_postgres "$root"
    busybox_image local/postgres:1 "$root" "$out"
  fi
  echo "$out"
}

redis_image() {
  local root=$state/redis out=$state/redis.tar programs=(/usr/bin/redis-{server,cli})
  [[ -x ${programs[0]} ]] || die "Redis is not installed. Run: $0 install"
  if [[ ! -f $out ]]; then
    rm -rf "$root" "$root.image"
    install -D --target-directory "$root/usr/local/bin" "${programs[@]}"
    ldd "${programs[@]}" | grep -oP '\s\K/(usr/)?lib\S+' | sort -u | xargs cp --dereference --parents --target-directory "$root"
    busybox_image local/redis:1 "$root" "$out"
  fi
  echo "$out"
}

# add_class_data IMAGE ARCHIVE: loads Wakeline's image again, with the classes of one start archived in a further layer.
# That saves each pod about 3 s of CPU.
add_class_data() {
  local image=docker.io/$1 work=$state/class-data
  rm -rf "$work"
  mkdir -p "$work/image" && install -d -m 777 "$work/app"
  install -m 644 "$KUBECONFIG" "$state/cert.pem" "$work/app"
  sed -i "s|$state|/out|" "$work/app/kubeconfig"
  # shellcheck disable=SC2016
  "$self" run ctr --namespace k8s.io run --rm --net-host --cgroup "/$CLUSTER_CGROUP/class-data" \
    --mount "type=bind,src=$work/app,dst=/out,options=rbind:rw" --env KUBECONFIG=/out/kubeconfig \
    "$image" class-data sh -c '
      archive=-XX:ArchiveClassesAtExit=/out/classes.jsa
      java -XX:+UseCompactObjectHeaders -version && archive=-XX:AOTCacheOutput=/out/classes.aot
      export JAVA_OPTS="-Xmx200m -XX:TieredStopAtLevel=1 $archive -Xlog:cds*=off"
      wakeline kubernetes --namespace default --name class-data --drain-timeout 1ms --warm-up 300ms &
      for try in $(seq 600); do wget -qO- 127.0.0.1:9090/readyz && break; sleep 0.2; done
      for page in 9090/api/v1/status 9090/metrics 8080/; do wget -qO- 127.0.0.1:$page; done
      kill $! && wait $!' </dev/null &>"$state/log/class-data.log" || die "see $state/log/class-data.log"
  (
    cd "$work/image" || exit
    tar -xf "$2"
    (cd .. && tar -cf image/classes.tar app/classes.*)
    sed -i -E 's/("Layers":\[[^]]*)/\1,"classes.tar"/' manifest.json
    sed -i -E "s/(\"diff_ids\":\[[^]]*)/\1,\"sha256:$(sha256sum <classes.tar | cut -c-64)\"/" config.json
    tar -cf ../image.tar -- *
  )
  load "$work/image.tar"
  rm -r "$work"
}

load() {
  local archive
  for archive; do
    "$self" run ctr --namespace k8s.io images import "$archive" >/dev/null || return
    if [[ -f $state/second/ready ]]; then
      for_second run ctr --namespace k8s.io images import "$archive" >/dev/null || return
    fi
  done
}
