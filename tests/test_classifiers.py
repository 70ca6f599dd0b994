import corpus
import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from indexer import Training
from indexer.headings.training import classifiers
from indexer.headings.training.hard_negatives import CARRIED


def test_the_svm_is_scikit_learns_on_rescaled_terms():
    random = np.random.default_rng(0)
    features = (random.random((400, 60)) * (random.random((400, 60)) < 0.2)).astype(np.float32)
    right = features[:, :5].sum(axis=1) + random.normal(0, 0.3, 400) > 0.7
    plausible = sparse.csr_array(np.where(right, CARRIED, 1).astype(np.float32)[:, None])
    trainer = classifiers.Trainer(sparse.csr_array(features), plausible)
    trainer.fit(300, epochs=5)
    for _ in range(5):  # each fit starts from the last
        ours = trainer.fit(400, epochs=100)

    typical = ((features[right] > 0).mean(axis=0) - (features[~right] > 0).mean(axis=0)).clip(0)
    scale = np.sqrt(classifiers.BASE_FREEDOM + classifiers.TYPICAL_FREEDOM * typical)
    theirs = LinearSVC(C=1 / (2 * classifiers.SOFTNESS), intercept_scaling=np.sqrt(classifiers.BIAS_FREEDOM), tol=1e-8)
    theirs.fit(features * scale, right)
    assert ours.weights.toarray()[0] == pytest.approx(theirs.coef_[0] * scale, abs=1e-3)
    assert ours.biases[0] == pytest.approx(theirs.intercept_[0], abs=1e-3)


def test_a_heading_that_only_the_classifiers_can_find(index, tmp_path, monkeypatch):
    def share_right():
        index.train(Training(dimensions=24, hold_out=150))
        return np.mean(
            [(corpus.DISEASES in case.truth) == (corpus.DISEASES in case.suggested) for case in index.evaluate().cases]
        )

    def without_weights(trainer, known, epochs):
        fitted = fit(trainer, known, epochs)
        return fitted._replace(weights=0 * fitted.weights)

    index.load(
        corpus.write(tmp_path / "a.xml", corpus.subtle_articles(750)), corpus.write_mesh(tmp_path / "desc2025.xml")
    )
    assert share_right() > 0.95
    fit = classifiers.Trainer.fit
    monkeypatch.setattr(classifiers.Trainer, "fit", without_weights)
    assert share_right() < 0.75
