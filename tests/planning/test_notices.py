"""What a plan could not do is said."""

from sklearn.naive_bayes import GaussianNB

from tests.planning.plans import planned


class Demanding(GaussianNB):
    def fit(self, X, y):
        if X.shape[1] < 2 or len(X) < 30:
            raise ValueError("too little")
        return super().fit(X, y)


def test_a_point_that_fails_is_left_out_and_an_object_gets_no_yaml(tmp_path):
    result = planned(alternatives=[Demanding()], out=tmp_path)
    assert [panel["size"] for panel in result.summary["panels"]] == [2, 3, 4, 5]
    for words in ("panel of 1 measurement could not", "no point for 12%", "no panel.yaml"):
        assert words in repr(result)
    assert not (tmp_path / "panel.yaml").exists()
    assert len(result.config.data.ignore) == 3
