import pytest

from smallprint import SmallprintError
from smallprint.conf.profile import load_profile
from smallprint.conf.recipe import load_recipe
from smallprint.conf.rule_files import load_rules
from smallprint.conf.settings import FOLDER


def test_a_profile_saved_on_windows(tmp_path):
    (tmp_path / "p.toml").write_bytes(b"\xef\xbb\xbfcores = 3\r\n[limits]\r\nseconds = 5\r\n")
    profile = load_profile(tmp_path / "p.toml")
    assert (profile.cores, profile.limits.seconds, profile.limits.file_mb) == (3, 5, 32)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("coers = 2", "coers"),
        ("cores = 0", "cores"),
        ("cores =", "p.toml"),
        ("[slurm.ray]\npartiton = 'gpu'", "partiton"),
        ("[slurm]\naccount = 'a; b'", "account"),
        ("[spark.settings]\n'spark.hadoop.fs.s3a.secret.key' = 'x'", "credential"),
        ("[ray]\njobs = 'http://me:x@head'", "credential"),
        ("[slurm]\nsetup = ['export AWS_SECRET_ACCESS_KEY=x']", "credential"),
        ("[slurm.ray]\ngpus = 1", "per_actor"),
    ],
)
def test_a_bad_profile_names_the_fault(tmp_path, content, named):
    (tmp_path / "p.toml").write_text(content)
    with pytest.raises(SmallprintError, match=named):
        load_profile(tmp_path / "p.toml")


def test_the_example_profiles():
    slurm, clusters, kubernetes = map(load_profile, ("slurm", "clusters", "kubernetes"))
    assert (slurm.slurm.ray.gpus, bool(clusters.ray.jobs), bool(kubernetes.spark.master)) == (1, True, True)


def test_changed_rules_have_another_id(tmp_path):
    (tmp_path / "r.toml").write_text((FOLDER / "rulebooks" / "c3pa.toml").read_text().replace("2023-01", "2023-07"))
    assert [rule.mandate for rule in load_rules("c3pa").rules] == [f"L{number}" for number in range(1, 13)]
    assert load_rules(tmp_path / "r.toml").id != load_rules("c3pa").id


def test_the_papers_recipe():
    paper = load_recipe("c3pa-paper").encoder
    assert (paper.length, paper.learning_rate, paper.batch, paper.epochs) == (512, 2e-5, 32, 2)
