"""Tells from a word alone whether it names a file or a folder."""

import re

_EXTENSIONS = (
    r"[ct]sv|jsonl?|ndjson|geojson|ya?ml|toml|ini|cfg|conf|env|xml|html?|css|mdx?|rst|txt|log|tex|bib|pdf"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|eml|png|jpe?g|gif|webp|svg|tiff?|bmp|heic|ico|mp[34]|m4a|wav|flac"
    r"|ogg|mov|mkv|webm|avi|srt|vtt|zip|tar|t?gz|bz2|xz|db|sqlite3?|sql|parquet|h5|np[yz]|pkl|pth?|onnx|ipynb"
    r"|py|[mc]?js|[jt]sx|ts|sh|rb|go|rs|java|jar|c|h|cpp|cs|php|tf|proto|lock|bin|exe|dat|pem|diff|patch"
    r"|bam|bed|vcf|fast[aq]|h5ad|pdb|sdf|dcm|nii|dump|crt|csr|p12|pfx|vue|swift|kts?|dart|scss|csproj|sln"
    r"|bicep|tfvars|plist|[ot]tf|woff2?|apk|ipa|dmg|wasm|puml|mmd|drawio|typ|ics|har|pcap|stl|aac|opus"
    r"|x?fdf|gradle|properties"
)
_FILE = re.compile(
    rf"[^:=,@]*[^/:=,@\s]\.(?:{_EXTENSIONS})|[^\s:=,@]*/\w[\w.-]*\.[a-z]\w{{0,8}}|\.env[\w.]*"
    r"|(?:[\w./-]*/)?(?-i:(?:Docker|Container|Make|Gem|Jenkins|Proc|Pip)file)(?:\.\w+)?",
    re.I,
)
# Whatever the extension, authors give such names to example files.
_EXAMPLE = (
    r"(?:my[-_][\w-]*|(?:[\w-]*[-_])?(?:input|sample|file|diagram|model|script)\d?)"
    r"\.(?!(?:com|org|net|io|id|name)$)[a-z]\w*|(?:input|my)[-_]?(?:file|dir|folder)"
)
# Any short extension but a domain's, or a noun that stands for the reader's own file.
_OWN_FILE = re.compile(
    r"[a-z_][\w-]*\.(?!(?:com|org|net|io|dev|ai|app|co|edu|gov|x|name|id|url)$)[a-z][a-z0-9]{1,3}"
    r"|(?:\w+_)?binary|program|filename|directory"
)
_FOLDER = re.compile(
    r"(?:\.{1,2}|~|src|lib|data|docs|tests?)/[\w./-]*\w/?|[\w./-]*\w/"
    r"|/(?:(?:my-?)?(?:project|repo)|src|workspace|home|Users|mnt)(?:/[\w./-]*)?|/app|/code"
)
# A sentence may end in a file's name, and a domain with a path is not a file.
_NO_PATH = re.compile(
    r"[*?\n|\\^(]|^-|^\d[\d.]*/|^[\w.-]+\.(?:com|org|io|net)/| .* .* |^(?!my |sample )[a-z]+ [^/]*$"
)
_PROPER_NAME = r"[A-Z]\w+\.(?:js|[A-Z][a-z]+)"
GLOB = re.compile(r"(?:\./)?\w[\w./-]*(?:/[\w.-]*\*|\*/\w)|[\w-]*\*[\w*-]*\.\w+$")


def is_file(word: str, any_extension: bool = False) -> bool:
    if len(word) > 250 or _NO_PATH.search(word):
        return False
    found = _FILE.fullmatch(word) or _FOLDER.fullmatch(word) or (any_extension and _OWN_FILE.fullmatch(word))
    return bool(found or re.fullmatch(_EXAMPLE, word)) and not re.fullmatch(_PROPER_NAME, word)


def could_be_path(word: str) -> bool:
    """For a place where a path is known to belong."""
    return bool(re.fullmatch(r"(?![\d.]+$)[\w~./-]{0,250}\w/?", word)) and not _NO_PATH.search(word)
