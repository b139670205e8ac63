import json
from pathlib import Path

import knuthstudy
from knuthstudy.rules.strategy import Strategy
from knuthstudy.study import claims
from knuthstudy.tree.header import Origin


def test_every_claim_is_reproduced_without_a_file(cli):
    result = cli("reproduce --json")
    found = {claim["claim"]: claim["ours"] for claim in json.loads(result.out)["claims"]}
    assert result.status == 0
    assert found["Replies that can occur"] == 14
    assert [max(sizes) for claim, sizes in found.items() if "Parts" in claim] == [625, 317, 256, 276, 312]
    assert found["md5 of all replies"] == "08dd3c8cfd42bda309c38b9bdab16a06"
    assert found["Won in 1 to 5 guesses"] == [1, 6, 62, 533, 694]
    totals = [total for claim, total in found.items() if "total" in claim.lower()]
    assert totals == [7471, 5801, 5696, 5722, 5668, 5625, 5626, "impossible"]
    assert found["Least for 1,290 codes"] == 5600
    assert not list(Path().iterdir())


def test_a_least_total_that_the_checker_refuses_is_not_reproduced(cli, knuth_tree, monkeypatch):
    knuth_tree.strategy, knuth_tree.origin = Strategy("optimal"), Origin("v", True, 5801)
    monkeypatch.setattr(claims, "build_tree", lambda *_: knuth_tree)
    status, _, err = cli("reproduce")
    assert (status, err.startswith("Not confirmed")) == (1, True)


def test_a_changed_published_value_is_a_mismatch_and_leaves_ours_alone(cli, tmp_path, monkeypatch):
    text = claims.PUBLISHED.read_text().partition('[[claims]]\nclaim = "Least total"')[0]
    (tmp_path / "wrong.toml").write_text(text.replace("published = 5668", "published = 5667"))
    monkeypatch.setattr(claims, "PUBLISHED", tmp_path / "wrong.toml")
    result = cli("reproduce")
    assert [verdict.ours for verdict in knuthstudy.reproduce() if not verdict.matches] == [5668]
    assert (result.status, result.err) == (1, "Not reproduced: Total of most-parts.\n")
    assert result.out.splitlines()[-4].split()[-3:] == ["5667", "5668", "DIFFERS"]
    assert result.out.endswith("14 of 15 claims reproduced.\n")
