# Source this in bash to put the tools of `sdk/install-tools` on the PATH.
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/tools
export DOTNET_ROOT=${DOTNET_ROOT:-$tools/conda/lib/dotnet} DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export PATH=$tools/python/bin:$tools/conda/bin:$DOTNET_ROOT:$tools/godot:$PATH
