"""A private Slurm of two nodes, which runs from a temporary folder and listens on loopback alone."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

PROGRAMS = "munged", "mungekey", "slurmctld", "slurmd", "sbatch", "squeue", "scancel", "sinfo"
PATH = os.environ.get("PATH", "") + ":/usr/sbin"
CORES_A_NODE = 4
MEGABYTES_A_NODE = 4096

CONFIGURATION = """\
ClusterName=plush
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MailProg=/bin/true
NodeName=n1 NodeHostname={host} NodeAddr={address} Port={ports[1]} CPUs={cores} RealMemory={megabytes}
NodeName=n2 NodeHostname={host} NodeAddr={address} Port={ports[2]} CPUs={cores} RealMemory={megabytes}
PartitionName=farm Nodes=ALL Default=YES State=UP
PartitionName=second Nodes=n2 State=UP
"""


def own_address() -> str | None:
    """The daemons listen on whatever the machine's name stands for. None unless /etc/hosts makes that loopback."""
    for line in Path("/etc/hosts").read_text().splitlines():
        address, *names = line.partition("#")[0].split() or [""]
        if socket.gethostname() in names and "." in address:
            return address if ipaddress.ip_address(address).is_loopback else None
    return None


def obstacle() -> str | None:
    """Why Slurm cannot run here; None if it can."""
    if not all(shutil.which(program, path=PATH) for program in PROGRAMS):
        return "Slurm is not installed: `scripts/setup.sh farm` does that"
    if os.geteuid():
        return "a private Slurm needs root"
    if not own_address():
        return "this machine's name does not stand for a loopback address, so Slurm would listen on the network"
    return None


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def free_ports(address: str, count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((address, 0))).getsockname()[1] for _ in range(count)]


class Cluster(ExitStack):
    """Programs reach it, and no other Slurm, if they run with `environment`. Closing it stops all that it started."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="plush-slurm-")))
        foreign = "SLURM", "SBATCH", "SQUEUE", "SCANCEL", "SINFO"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment |= {"PATH": PATH, "SLURM_CONF": str(self.folder / "slurm.conf")}
        try:
            self.start()
        except BaseException:
            self.close()
            raise

    def ask(self, *words: str) -> str:
        return subprocess.run(words, env=self.environment, check=True, capture_output=True, text=True).stdout

    def start_daemon(self, *words: str) -> None:
        log = self.enter_context((self.folder / "daemons.log").open("a"))
        daemon = subprocess.Popen(words, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        self.callback(self.stop_daemon, daemon)

    @staticmethod
    def stop_daemon(daemon: subprocess.Popen[bytes]) -> None:
        daemon.terminate()
        try:
            daemon.wait(10)
        except subprocess.TimeoutExpired:
            daemon.kill()
            daemon.wait()

    def start(self) -> None:
        folder, address = self.folder, own_address()
        assert address, obstacle()
        folder.chmod(0o755)
        for name in "state", "n1", "n2":
            (folder / name).mkdir()
        host, ports = socket.gethostname().partition(".")[0], free_ports(address, 3)
        facts = {"cores": CORES_A_NODE, "megabytes": MEGABYTES_A_NODE, "user": getpass.getuser()}
        text = CONFIGURATION.format(host=host, address=address, ports=ports, folder=folder, **facts)
        (folder / "slurm.conf").write_text(text)

        self.ask("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.start_daemon("munged", "--foreground", f"--socket={folder}/munge.sock", f"--origin={address}", *files)
        wait_until((folder / "munge.sock").exists, "munged", 20)
        self.start_daemon("slurmctld", "-D")
        self.start_daemon("slurmd", "-D", "-N", "n1")
        self.start_daemon("slurmd", "-D", "-N", "n2")
        wait_until(lambda: self.ask("sinfo", "-h", "-N", "-p", "farm", "-o", "%t").split() == ["idle"] * 2, "nodes", 30)
        self.callback(self.drain)

    def drain(self) -> None:
        """Cancels its jobs, so that no process of theirs outlives it."""
        if jobs := self.ask("squeue", "-h", "-o", "%F").split():
            self.ask("scancel", "--quiet", *set(jobs))
        wait_until(lambda: not self.ask("squeue", "-h"), "the jobs to end", 60)
