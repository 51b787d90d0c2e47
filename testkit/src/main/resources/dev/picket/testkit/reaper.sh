# Cleans up after one JVM. Standard input closes when that JVM exits, for any reason. The script then
# kills the registered processes (SIGKILL also ends stopped ones) and deletes the directory $1.
trap '' HUP INT TERM
pids=' '
while read -r action pid; do
  case $action in
    register) pids="$pids$pid " ;;
    unregister) pids="${pids%% $pid *} ${pids#* $pid }" ;;
  esac
done
for pid in $pids; do
  kill -9 "$pid"
done
rm -rf "$1"
# A server may have created another file before the signal took effect.
sleep 1
rm -rf "$1"
