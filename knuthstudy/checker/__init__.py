"""A second opinion on a proof, which shares no code with the rest of the package.

Read `game.py`, which lists and scores the codes, then `lemmas.py`, and then `proof.py`, which applies the lemmas to a
claim and replays a tree. Whatever is called *guidance* only orders the work: no answer depends on it.
"""
