from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, pre_tokenizers

from smallprint.models.folder import TOKENIZER, ModelFolder
from smallprint.udfs.annotate.tokens import CachedWordTokenizer, TextTokenizer, fastest_tokenizer


def bundled_tokenizer():
    tokenizer = Tokenizer.from_file(str(ModelFolder.open("default").path / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


WHOLE, BY_WORD = TextTokenizer(bundled_tokenizer()), CachedWordTokenizer(bundled_tokenizer())


@given(st.text(st.sampled_from("ab  .'’é\u0301\u00a0\t\x1c\u200bİΣ中😀"), max_size=30))
@example("We don’t sell [SEP] geolocation data  (e.g., ZIP).")
def test_word_by_word_gives_the_tokenizers_own_tokens_and_offsets(text):
    assert BY_WORD.tokens([text]) == WHOLE.tokens([text])
    assert BY_WORD.offsets(text).tolist() == WHOLE.offsets(text).tolist()


def test_a_tokenizer_that_reads_spaces_is_given_whole_texts():
    tokenizer = bundled_tokenizer()
    assert isinstance(fastest_tokenizer(tokenizer), CachedWordTokenizer)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    assert isinstance(fastest_tokenizer(tokenizer), TextTokenizer)
