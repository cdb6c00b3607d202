# Source this in bash to put the tools of `sdk/install-tools` on the PATH.
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/tools
export DOTNET_ROOT=${DOTNET_ROOT:-$tools/conda/lib/dotnet} DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
# conda's own `tsc` works only in an activated environment.
export PATH=$tools/python/bin:$tools/conda/lib/node_modules/typescript/bin:$tools/conda/bin:$DOTNET_ROOT:$tools/godot:$PATH
