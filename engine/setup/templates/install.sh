bin=$(mktemp -d)
case "$COUNSEL_BINARY" in
  "")
    git clone --quiet -- "$COUNSEL_GIT_URL" "$bin/src"
    git -C "$bin/src" -c advice.detachedHead=false checkout --quiet "$COUNSEL_GIT_REF" --
    CGO_ENABLED=0 go build -C "$bin/src" -o "$bin/counsel" ./cmd/counsel ;;
  *://*) curl --fail --silent --show-error --location --output "$bin/counsel" "$COUNSEL_BINARY" ;;
  *) cp -- "$COUNSEL_BINARY" "$bin/counsel" ;;
esac
if [ -n "$COUNSEL_SHA256" ]; then echo "$COUNSEL_SHA256  $bin/counsel" | sha256sum --check; fi
chmod +x "$bin/counsel"
