"""Writing a frame of five million hairs as usdc, beside OpenUSD's writer. Ours includes topology and extents."""

from common import BUILD, multiple, python_peer, scratch, timed

peer = python_peer("hair_usdc.py").json()
with scratch() as folder:
    ours = 1e3 * float(timed(BUILD / "tests/bench/hair_write", folder).output)
multiple("Writing a frame of 5 million hairs as usdc", ours, "ms", "OpenUSD", peer["wall_ms"], most=1)
