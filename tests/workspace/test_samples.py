from concurrent.futures import ThreadPoolExecutor

from core import samples
from core.workspace import Workspace
from core.workspace.documents import load_document
from core.workspace.samples import sample_document


def test_a_class_that_opens_a_sample_at_once_shares_one_copy(tmp_path):
    workspace = Workspace(tmp_path)
    with ThreadPoolExecutor() as pool:
        [item] = set(pool.map(sample_document, [workspace] * 4, ["lecture"] * 4))
    assert load_document(item).to_dict() == samples.lecture().to_dict()
