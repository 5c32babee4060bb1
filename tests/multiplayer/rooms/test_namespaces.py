"""Real processes on hosts of our own: network namespaces round a bridge, with no route to anywhere else."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from meeting import Program, until

MISSING = [
    tool for tool in ("ip", "nft", "turnserver") if not shutil.which(tool, path=f"{os.environ['PATH']}:/usr/sbin")
]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="network namespaces need root, on Linux"),
    pytest.mark.skipif(bool(MISSING), reason=f"these are not installed: {', '.join(MISSING)}"),
]
SECONDS = float(os.environ.get("PATHVIZ_ROOM_SECONDS", 8))
RELAY = 9


def shell(*words, text=None):
    subprocess.run(words, input=text, text=True, check=True)


class Hosts:
    def __init__(self, company):
        self._company, self._made = company, []
        self._switch = self._make("switch")
        shell("ip", "-n", self._switch, "-batch", "-", text="link add bridge0 type bridge\nlink set bridge0 up\n")

    def _make(self, name):
        shell("ip", "netns", "add", name := f"pathviz-{os.getpid()}-{name}")
        self._made.append(name)
        return name

    @staticmethod
    def address(host):
        return f"10.77.0.{host}"

    def within(self, host):
        if (name := f"pathviz-{os.getpid()}-{host}") not in self._made:
            self._make(host)
            cable = f"link add port{host} master bridge0 up type veth peer name eth0 netns {name}\n"
            shell("ip", "-n", self._switch, "-batch", "-", text=cable)
            setup = f"address add {self.address(host)}/24 dev eth0\nlink set eth0 up\nlink set lo up\n"
            shell("ip", "-n", name, "-batch", "-", text=setup)
        return ["ip", "netns", "exec", name]

    def drop(self, host, *rules):
        """Of the UDP that comes to it. These take the place of any before."""
        listed = "".join(f"ip protocol udp {rule} drop;" for rule in rules)
        table = f"flush ruleset\ntable ip faults {{ chain in {{ type filter hook input priority 0; {listed} }}; }}\n"
        shell(*self.within(host), "nft", "-f", "-", text=table)

    def run(self, host, *words):
        return self._company.run(*words, "--headless", "--json", "--name", f"p{host}", within=self.within(host))

    def host(self, scenario, *words):
        return self.run(1, "host", scenario, "--listen", self.address(1), *words)

    def start_turn(self, folder):
        flags = "-n --no-cli --no-tls --no-dtls --no-tcp --lt-cred-mech --realm test --user test:word"
        files = f"-L {self.address(RELAY)} --log-file stdout --pidfile {folder}/pid --db {folder}/db"
        self._company.programs.append(Program([*self.within(RELAY), "turnserver", *flags.split(), *files.split()]))
        until(lambda: subprocess.check_output([*self.within(RELAY), "ss", "-Hlun", "sport", "3478"]))
        return f"test:word@{self.address(RELAY)}"

    def close(self):
        for name in self._made:
            shell("ip", "netns", "delete", name)


@pytest.fixture
def hosts(company):
    if subprocess.run(["unshare", "--net", "true"], check=False, capture_output=True).returncode:
        pytest.skip("this machine does not let even root make a network namespace")
    yield (hosts := Hosts(company))
    hosts.close()


@pytest.fixture
def lasting(write):
    """Two crowds that walk to and fro through a gap."""

    def lasting(seconds):
        rows = "".join(f"  {'.' * 14}{'.' if row in (7, 8) else '#'}{'.' * 14}\n" for row in range(16))
        groups = "".join(
            f"  {name}: {{type: villager, count: 20, area: [{x}, 2, 6, 12]}}\n" for name, x in (("w", 1), ("e", 22))
        )
        script = "  - {group: w, patrol: [[25, 8], [4, 8]]}\n  - {group: e, patrol: [[4, 8], [25, 8]]}\n"
        return write("crowds.yaml", f"map: |\n{rows}groups:\n{groups}script:\n{script}duration: {seconds}\n")

    return lasting


def one_hash(programs, seconds=90):
    results = [program.result(seconds) for program in programs]
    assert [(one["status"], one["finished"]) for one in results] == [(0, True)] * len(results), programs[0].text
    [ending] = {(one["ticks"], one["hash"]) for one in results}
    return ending


def test_eight_at_ten_percent_loss_outlive_their_host_and_end_on_one_hash(hosts, lasting):
    """PATHVIZ_ROOM_SECONDS=600 plays ten minutes."""
    for host in range(1, 9):
        hosts.drop(host, "numgen random mod 100 < 10")
    first = hosts.host(lasting(SECONDS), "--start-with", 8)
    others = [hosts.run(host, "join", first.invitation) for host in range(2, 9)]
    first.says("p1 started the room", 180)
    began, given = time.monotonic(), 0
    while max(float(line.split()[0]) for line in first.lines if " s  p" in line) < SECONDS / 2:
        others[given % 7].type(f"/move {'we'[given % 2]} {2 + given % 25},8")
        given += 1
        time.sleep(1)
        assert time.monotonic() - began < 90 + 2 * SECONDS, first.text
    first.kill()
    for number, other in enumerate(others):
        other.type(f"/move w {number + 2},3")
    assert one_hash(others, 120 + 2 * SECONDS)[0] == 20 * SECONDS
    for other in others:
        assert (other.text.count("ordered to move"), other.text.count("is now the host")) == (given + 7, 1), other.text
    print(f"{SECONDS:g} s of play took {time.monotonic() - began:.0f} s, with {given + 7} orders")


def test_a_pair_that_cannot_connect_goes_through_turn(hosts, lasting, tmp_path):
    """The third can reach neither the host nor the second."""
    turn = hosts.start_turn(tmp_path)
    for host, barred in ((1, "3"), (2, "3"), (3, "1 2")):
        hosts.drop(host, *(f"ip saddr {hosts.address(other)}" for other in barred.split()))
    first = hosts.host(lasting(600), "--start-with", 3, "--turn", turn)
    wrong = hosts.run(4, "join", first.invitation, "--turn", turn.replace("word", "wrong"))
    second = hosts.run(2, "join", first.invitation, "--turn", turn)
    first.says("p2 came in")
    third = hosts.run(3, "join", first.invitation, "--turn", turn)
    third.says("p1 started the room")
    first.type("/who")
    first.says(r"1 p1 \(host\) +\d+ +\d+r\n2 p2 +\d+ +\d+r\n3 p3 +\d+r +\d+r")
    third.type("/move w 3,3", "/end")
    first.says("p3's order was refused: only the host")
    first.type("/end")
    assert len({program.result()["hash"] for program in (first, second, third)}) == 1
    assert wrong.result()["error"].startswith(f"the TURN server {hosts.address(RELAY)}:3478 refused")


def test_one_who_is_cut_off_comes_back_with_no_new_invitation_though_the_host_has_left(hosts, lasting):
    first = hosts.host(lasting(600), "--start-with", 3)
    second, third = (hosts.run(host, "join", first.invitation) for host in (2, 3))
    third.says("p1 started the room")
    hosts.drop(3, "")
    for host in (1, 2):
        hosts.drop(host, f"ip saddr {hosts.address(3)}")
    second.says("p3 is out of the room")
    second.type("/move w 3,3", "while you were away")
    first.says("while you were away")
    first.type("/leave")
    second.says("p2 is now the host")
    third.says("You are out of the room: it is in touch with 1 of 3 peers")
    for host in (2, 3):
        hosts.drop(host)
    third.says(r"p2: while you were away\n.*You are in the room, with p2")
    second.type("/end")
    assert second.result()["hash"] == third.result()["hash"]
