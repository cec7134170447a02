import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer

from triage.nlp.encoders import unit
from triage.nlp.fast.features import Topics, Vocabulary, count_words


def test_word_features_are_tf_idf_of_the_words_that_three_texts_use():
    counts = count_words(["Rent rent bond", "rent, bond 12", "RENT bond Zorblatt", "rent", "", "?"])
    vocabulary = Vocabulary.fit(counts)
    assert len(vocabulary.buckets) == 2
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, vocabulary.buckets])
    assert vocabulary.transform(counts).toarray() == pytest.approx(expected.toarray())


def test_no_topic_is_one_story_even_when_it_is_repeated():
    stories = unit(np.random.default_rng(0).normal(size=(300, 64)).astype("f4"))
    topics = Topics.fit(np.vstack([stories, *[stories[:1]] * 50]), seed=0)
    assert len(topics.centroids) > 10
    assert (unit(stories - topics.origin) @ topics.centroids.T).max() < 0.8
    assert topics.transform(stories).power(2).sum(axis=1) == pytest.approx(1, abs=1e-5)
