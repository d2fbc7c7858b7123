"""Writing a frame of five million hairs as usdc, beside OpenUSD's writer. Ours includes topology and extents."""

from common import BUILD, figure, python_peer, scratch, target, timed

peer = python_peer("hair_usdc.py").json()
with scratch() as folder:
    ours = 1e3 * float(timed(BUILD / "tests/bench/hair_write", folder).output)
figure("OpenUSD writes a frame of 5M hairs", peer["wall_ms"], "ms")
figure("plush writes a frame of 5M hairs", ours, "ms")
target("plush over OpenUSD", ours / peer["wall_ms"], "times", most=1)
