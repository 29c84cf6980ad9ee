"""TimeBank-Dense: text and mentions from TimeML files, and the published links from one table.

The files' own TLINKs are not the published set: they hold duplicates that conflict.
"""

from functools import lru_cache
from pathlib import Path

from relation_tf.corpora.files import File, Placed
from relation_tf.corpora.pinned import GITHUB, PinnedFile
from relation_tf.corpora.timeml import Annotated
from relation_tf.errors import RelationError
from relation_tf.examples import Example
from relation_tf.storage import checksum

_LABELS = {"b": "BEFORE", "a": "AFTER", "i": "INCLUDES", "ii": "IS_INCLUDED", "v": "VAGUE"}
"""SIMULTANEOUS, `s`, is left out, as in the question encoder's paper."""

_FILES = f"{GITHUB}/muk343/TimeBank-dense/5b841c98b5032513c877adc5349a36ed55900e75"
_HASHES = {
    "train": {
        "ABC19980108.1830.0711": "980e0473c4b11bb40b30c769162c3756f937fb76a51a5cb3dab1688bbf99b852",
        "ABC19980114.1830.0611": "7be906a5ea5ded473fd8c9835d9a7451df9d83db4ca290a5043c5a4c3924bb96",
        "ABC19980120.1830.0957": "58beb682998c7597d07d8fbc4debd7ac3292cd3de6e9e76d5ad066cbffcd7522",
        "ABC19980304.1830.1636": "4705b7350388dbec7c6832eceeb3aa7a2d2cfdb1bf9109b4a9bd7719f90ac96a",
        "AP900815-0044": "9f4f8a9d88da6bee079895364b8ca9eacf783c48ae32b4457970127944e4c2b2",
        "AP900816-0139": "de194ce93af9e462952a3d251733b029314b9116ba2b1eb49d46a2c420c357cf",
        "APW19980213.1310": "ebbf75b07967faa11258fddde1302ced874bc4ca0905c9a0a23c96a3598a495d",
        "APW19980213.1320": "08dab5d05aff8279012402bf78057086eeee3d3fef7b027897dc8a61862b834c",
        "APW19980213.1380": "968f348464a0aeb11722cdff3ef865ba6f679d96e4f1548df825c426d962aa3a",
        "APW19980219.0476": "e2e64271816ab95da068c81e495b652662d7bb3b6e150d94f1d040a884912f7a",
        "APW19980227.0468": "babe7deacd429f9d8810ac170764a71cc51c554b88d630b23dacd58359ffbf1a",
        "APW19980227.0476": "525653ef7800e24425d72ec237dd455de94b34e08144e4afed661611693b11fc",
        "CNN19980222.1130.0084": "c592ec8f1f89e9f0b9226e4378950e5f08c718500178ca036e551807b63602e7",
        "CNN19980227.2130.0067": "57f4d3db22d008f096f21b15f920c767266a40b269ab70eb755b78c3a19d1fca",
        "NYT19980206.0460": "a3aaea6af4ecb50b08f5a1015d31594dc9114bf5342f6b670ae24bf8ffff4e5c",
        "NYT19980206.0466": "d4b98a076e47ceeadce1dc364513ed475d8e9489503c34c4d3ef3947c2825b82",
        "PRI19980121.2000.2591": "8046c37a191d40c6b2bf0b875cc08719977e721d00aa4691ab2f4e70ced3066e",
        "PRI19980205.2000.1890": "62109b855230409abf179ef7eb199adb6c02f9e8d1d3f02f135b69feece3a3d4",
        "PRI19980205.2000.1998": "fcd3e27aa9d96f5bbe7154ba6d3dccaf981254afb74714377b71bfdcae73536a",
        "PRI19980213.2000.0313": "1fafc008f54ddcaaba13ad81266e7f6c16ee504fbd6ca7bcaf15352a6964a85b",
        "ea980120.1830.0071": "3f44a46e7c735db68c434dd1e2b48ee0b9afdf1d1915385f16508b5d775beba4",
        "ea980120.1830.0456": "7fc61f2d6714351597f7f5bca72912a9db65063905adc10af0f996e55fb39fc9",
    },
    "dev": {
        "APW19980227.0487": "2648d33dea8a15473f05bdc2e5d96d9624600c20835e52c930eacab053d0862b",
        "CNN19980223.1130.0960": "93a50731d650dfceadd1812f8e07e24b369de33bd19d57e759dab8d3edd275b6",
        "NYT19980212.0019": "37c8a39203bb1174daeddd3214cabc8520d832d165ee00ea56bdc37630df826e",
        "PRI19980216.2000.0170": "582ed664469d51d2af33d0d4dd6ccb08c45971c7dc6c7f9300080037bda4727a",
        "ed980111.1130.0089": "b03a51d7c68a7adf1993fb3fc1ba28227d3274a5cdbf54716c5c02f0f487163b",
    },
    "test": {
        "APW19980227.0489": "2009c0f9afa17527b6ef714428763ee5a2532f905c05c251fe8b80d8e6200a28",
        "APW19980227.0494": "8058190ea3c3b2deb1d2c495b8645b7862ea575d4cf3d79c2df5e9fa226e8c58",
        "APW19980308.0201": "e8927ae203712111fb658029ba776abe77c3d62f28889dd4554cf61ebde69a85",
        "APW19980418.0210": "a57aa6dd7a3a4e3dd611337a8e75b568d4db5e9be647f4a7efde18d4c4c65a5c",
        "CNN19980126.1600.1104": "669675f8764c62fd2e184c08bfd6dd2986207a04cebcd4d543774f7a0d42d155",
        "CNN19980213.2130.0155": "c8db4070b744fda8f0e4d89c6a0c3482d5bcf71866493af4c0cd4bedc772a82c",
        "NYT19980402.0453": "49a5cada48943a1a753e22571c83c46d08bf5f64f3d520a53411285825e5ea33",
        "PRI19980115.2000.0186": "cc88e80e295bd57c3e12cab3eff04997f6d5b617fd723b6670850ed21561b8ef",
        "PRI19980306.2000.1675": "313dc089257e25ca43330a378dfcddc7910c846fab9c3a412eb3f0609a416298",
    },
}
DOCUMENTS = {
    split: [
        PinnedFile(f"tbdense/{split}/{name}.tml", f"{_FILES}/{split}/{name}.tml", sha256)
        for name, sha256 in hashes.items()
    ]
    for split, hashes in _HASHES.items()
}
LINKS = PinnedFile(
    "tbdense/links.tsv",
    f"{GITHUB}/nchambers/caevo/86af3c584d7cc70ee09ef851971f055c568246a9/"
    "src/main/resources/annotations/merged/alldocs.t3.merged",
    "61f8d65ed784009299e3ee9f2ff8458e40e702ef7643c47592ab0ca8a5558c49",
)


def read(file: File) -> Placed[Example]:
    """The examples of one document, given its TimeML file."""
    annotated = Annotated.of(file)
    for document, first, second, label in _links(LINKS.path()):
        if document == annotated.document and label in _LABELS:
            yield from (("", each) for each in annotated.linked(first, second, _LABELS[label]))


@lru_cache(maxsize=1)
def _links(path: Path) -> list[list[str]]:
    if checksum(path) != LINKS.sha256:
        raise RelationError(f"{path} is not the published table of links. Copy it again.")
    return [row.split("\t") for row in path.read_text("ascii").splitlines()]
