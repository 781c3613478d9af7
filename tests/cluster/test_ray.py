"""Evaluation and sweeps on a real Ray cluster of two nodes, all on loopback: `make cluster`."""

import ipaddress
import json
import secrets
import socket
import tempfile
import threading

import pytest

from arena_tools import DRILL, write_bot, write_module
from pm_agents import Evaluation, UnfinishedError, evaluate
from pm_agents.arena.playing.cluster import private_nodes
from pm_agents.bots.user_policy import from_policy
from pm_agents.network.botfile import BotFile
from pm_env import InputError
from settings import SAMPLES

# On a cluster, it notes its node and, once only, kills the worker that runs it in mid-unit.
SABOTEUR = """
    import os, pathlib, random, signal

    here, moves = pathlib.Path(__file__).parent, 0

    def act(view):
        global moves
        moves += 1
        if moves == 50 and "RAY_RAYLET_PID" in os.environ:
            (here / f"node-{os.environ['RAY_RAYLET_PID']}").touch()
            try:
                (here / "killed").mkdir()
                os.kill(os.getppid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return {"to": random.choice(["keep", "centre"])}
"""
POLICY = """
    import pm_agents

    bot = pm_agents.from_policy(lambda x: x.move_features.sum(axis=2), rules="mini")
"""
# Ray reads its token once a process.
TOKEN = secrets.token_hex(32)
TINY_RECIPE = "envs = 16\nminibatch = 64\ntrunk = []\nscorer = [8]\ncritic = [8]\nsteps = 256"


@pytest.fixture
def private_ray(monkeypatch):
    """Ray's files and its token, kept apart from any other Ray on the machine."""
    # Sockets go in this folder, and their paths must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("RAY_TMPDIR", folder)
        monkeypatch.setenv("RAY_AUTH_MODE", "token")
        monkeypatch.setenv("RAY_AUTH_TOKEN", TOKEN)
        yield


@pytest.fixture
def cluster(private_ray):
    from ray.cluster_utils import Cluster

    with private_nodes() as options:
        nodes = Cluster()
        try:
            nodes.add_node(**options)
            nodes.add_node(**options)
            yield nodes
        finally:
            nodes.shutdown()


def assert_all_on_loopback():
    import psutil

    children = psutil.Process().children(recursive=True)
    sockets = [s for s in psutil.net_connections() if s.pid in {child.pid for child in children}]
    hosts = [ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end]
    assert hosts and all((getattr(h, "ipv4_mapped", None) or h).is_loopback for h in hosts)
    commands = [" ".join(child.as_dict(["cmdline"])["cmdline"] or []) for child in children]
    assert not any("dashboard.py" in command for command in commands)


def test_a_cluster_gives_the_single_process_result_and_survives_losses(cluster, command, tmp_path):
    file = write_bot(tmp_path / "bot.safetensors", players=3)
    arguments = ["evaluate", file, "greedy", "random", "--deals", 300, "--json"]
    assert command(*arguments, "--ray", cluster.address)[:2] == command(*arguments)[:2]
    assert_all_on_loopback()

    mine = f"{write_module(tmp_path / 'mine.py', POLICY)}:bot"
    inline = from_policy(lambda x: -x.move_features.sum(axis=2), rules="mini")
    policies = [mine, f"master@50:{mine}", inline, SAMPLES / "mini.onnx"]
    assert evaluate(policies, deals=20, ray=cluster.address) == evaluate(policies, deals=20)

    (tmp_path / "tiny.toml").write_text(TINY_RECIPE)
    status, out, _ = command("sweep", "tiny.toml", "--seeds", 2, "--deals", 10, "--out", "s",
                             "--ray", cluster.address, "--json")  # fmt: skip
    bots = {"seed=0": "s/seed=0", "seed=1": "s/seed=1", "greedy": "greedy"}
    assert status == 0 and Evaluation.parse(json.loads(out)) == evaluate(bots, deals=10)

    on_gpus = ["--try", "device=cuda", "--out", "g", "--ray", cluster.address]
    assert "the cluster has no GPU" in command("sweep", "tiny.toml", *on_gpus)[2]

    bots = [f"{write_module(tmp_path / 'saboteur.py', SABOTEUR)}:act", "greedy"]
    alone, over = evaluate(bots, deals=400, workers=1, **DRILL), threading.Event()

    def lose_a_node():
        while len(list(tmp_path.glob("node-*"))) < 2:
            if over.wait(0.02):
                return
        cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)

    remover = threading.Thread(target=lose_a_node)
    remover.start()
    try:
        assert evaluate(bots, deals=400, ray=cluster.address, **DRILL) == alone
    finally:
        over.set()
        remover.join()
    assert (tmp_path / "killed").exists() and not cluster.worker_nodes

    with pytest.raises(UnfinishedError, match=r"^absent:act crashed.*Its view"):
        evaluate(["absent:act", "greedy"], deals=2, ray=cluster.address)


def test_a_sweep_starts_ray_itself_ranks_its_trials_and_resumes(private_ray, command, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_RECIPE)
    write_bot(tmp_path / "other.safetensors", players=3)
    arguments = ["sweep", "tiny.toml", "--seeds", 1, "--deals", 10, "--out", "s"]
    arguments += ["--try", "entropy=0,0.1", "--try", 'opponents=[],["other.safetensors"]']
    status, out, err = command(*arguments)
    assert status == 1 and err.count("cannot play this game") == 2 and "mean rating" in out
    names = {entry.bot for entry in Evaluation.load("s/ranking.json").standings}
    assert names == {"entropy=0,opponents=[],seed=0", "entropy=0.1,opponents=[],seed=0", "greedy"}
    recipe = BotFile.load("s/entropy=0.1,opponents=[],seed=0").recipe
    assert recipe["config"]["entropy"] == 0.1

    finished = [*arguments[:-1], "opponents=[]"]
    assert "--resume" in command(*finished)[2]
    assert command(*finished, "--resume")[:2] == (0, out)
    assert "another recipe" in command(*finished, "--resume", "--steps", 512)[2]


def test_a_bad_address_is_refused_at_once(private_ray):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Ray cluster answers"):
            evaluate(["greedy", "random"], ray=f"127.0.0.1:{unheard.getsockname()[1]}")
    with pytest.raises(InputError, match="HOST:PORT"):
        evaluate(["greedy", "random"], ray="127.0.0.1")
