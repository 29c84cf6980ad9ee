"""The package works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # The wheel, from the sdist.
    return next(source.glob("dist/*.whl"))


def git_url(source):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def installed(root, tmp_path, package):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(root / "relation_tf", source / "relation_tf")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(root / name, source)
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, package(source))
    shutil.rmtree(source)
    return site


def test_an_install_from_git_has_every_file_and_the_command(root, tmp_path):
    site = installed(root, tmp_path, git_url)
    ours, theirs = (
        {path.relative_to(top) for path in top.glob("relation_tf/**/*.*") if path.suffix != ".pyc"}
        for top in (root, site)
    )
    assert ours == theirs
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    assert "--data" in run(site / "bin/relation-tf", "train", "--help", **away)


def test_an_install_from_a_wheel_trains_and_predicts(root, tmp_path):
    site = installed(root, tmp_path, wheel)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    assert str(site) in run(sys.executable, "-c", "import relation_tf; print(relation_tf)", **away)
    command, data = site / "bin/relation-tf", root / "examples/demo/test.jsonl"
    quick = ["--set=epochs=1", "--set=layers=1", "--set=enough_steps=1", "--set=tagger=false"]
    printed = run(command, "train", "--data", data, "--out", "m", *quick, **away)
    assert "validation examples" in printed
    assert printed.endswith("Saved m/1\n")
    text = "<e1>Ada</e1> works for <e2>Acme</e2>."
    answer = json.loads(run(command, "predict", "--model_dir", "m", "--text", text, **away))
    assert answer["predicted"] in answer["scores"]
