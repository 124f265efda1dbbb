# Starts background processes for a script and stops them when it exits.
# Sets root, the checkout, and work, a directory that is removed at the end.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d "${TMPDIR:-/var/tmp}/skilleffect.XXXXXX") # /tmp may be a tmpfs, where workers cannot spill
started=()

finish() {
	local status=$? i name
	for ((i = ${#started[@]} - 1; i >= 0; i--)); do
		name=${started[i]}
		kill "$(<"$work/$name.pid")" 2>/dev/null || { echo "$name ended early" >&2 && status=1; }
		wait "$(<"$work/$name.pid")" || { echo "$name did not stop cleanly" >&2 && status=1; }
		((status == 0)) || tail -n 10 "$work/$name.log" | sed "s/^/$name: /" >&2
	done
	rm -rf "$work"
	exit "$status"
}
trap finish EXIT
trap 'exit 130' INT TERM

# start NAME COMMAND [ARG...]
start() {
	local name=$1
	shift
	: >"$work/$name.log"
	"$@" >>"$work/$name.log" 2>&1 &
	echo $! >"$work/$name.pid"
	started+=("$name")
}

# await NAME PATTERN waits for a line of the process's log.
await() {
	for _ in {1..600}; do
		grep -q -- "$2" "$work/$1.log" && return
		kill -0 "$(<"$work/$1.pid")" 2>/dev/null || break
		sleep 0.1
	done
	echo "$1 did not start" >&2
	return 1
}

# free_port prints a port that nothing listens on, below the range used for outgoing connections.
free_port() {
	local port
	while port=$((15000 + RANDOM % 15000)) && grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do :; done
	echo "$port"
}

secret() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }
