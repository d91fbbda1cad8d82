#!/bin/sh
# Makes the namespace, or sets its retention. Compose runs it at every start.
set -eu

namespace() {
    temporal operator namespace "$@" --namespace "$TEMPORAL_NAMESPACE" >/dev/null
}

# The server's port opens before it can serve, and it learns of a new namespace a little late.
for _ in $(seq 60); do
    if namespace describe 2>/dev/null; then verb=update; else verb=create; fi
    if namespace "$verb" --retention "$TEMPORAL_RETENTION" &&
        temporal workflow count --namespace "$TEMPORAL_NAMESPACE" >/dev/null; then
        echo "The namespace $TEMPORAL_NAMESPACE keeps histories for $TEMPORAL_RETENTION."
        exit 0
    fi
    sleep 2
done
echo "The namespace is not ready. Check TEMPORAL_RETENTION, and the log of temporal." >&2
exit 1
