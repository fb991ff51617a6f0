# Runs balance_lab from this checkout, in an environment of its own.
$root = Split-Path -Parent $PSScriptRoot

# PowerShell reads a=1,b=2 as a list and 1.10 as a number. Each is made one word again.
$words = @(foreach ($argument in $args) {
    if ($null -eq $argument) { continue }
    @(foreach ($part in $argument) { $part.psobject.ToString() }) -join ','
})

foreach ($candidate in @($env:PYTHON, 'py', 'python', 'python3')) {
    if (-not $candidate -or -not (Get-Command $candidate -ErrorAction SilentlyContinue)) { continue }
    # This also passes over the stand-in for Python that only opens the Microsoft Store.
    & $candidate -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null
    if ($LASTEXITCODE -ne 0) { continue }

    $relative = & $candidate (Join-Path $PSScriptRoot 'environment.py') run
    if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
    & (Join-Path $root $relative) -P -m balance_lab @words
    exit $LASTEXITCODE
}

[Console]::Error.WriteLine('error: Python 3.11 or newer is needed. Put it on PATH, or name it in PYTHON.')
exit 2
