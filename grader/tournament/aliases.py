"""The names under which students see each other."""

import json
from collections.abc import Sequence
from itertools import count
from random import Random

from grader.cache import digest
from grader.results.records import ClassRecords
from grader.tournament.entrants import Entrant

# None is a verdict on a player, or a common name of a person.
_FIRST_WORDS = """
    Alpine Arctic Bronze Canyon Cobalt Coastal Copper Cosmic Crimson Desert Dotted Emerald Floral Frosty
    Glacial Golden Granite Harbour Island Jungle Lilac Lunar Magenta Maroon Meadow Midnight Mossy Nebula
    Northern Ochre Orbital Pastel Polar Prairie Purple Quartz Silver Solar Southern Spotted Striped Teal
    Tidal Tropical Tundra Turquoise Twilight Velvet Volcanic Woodland
""".split()  # noqa: SIM905
_ANIMALS = """
    Albatross Alpaca Antelope Armadillo Axolotl Badger Bison Capybara Caribou Cheetah Condor Coyote
    Cricket Dolphin Dragonfly Egret Firefly Flamingo Gazelle Gecko Giraffe Hedgehog Ibex Iguana Impala
    Kestrel Koala Lemur Leopard Llama Lobster Lynx Manatee Marmot Meerkat Narwhal Ocelot Octopus Osprey
    Otter Panda Pangolin Pelican Penguin Puffin Quokka Seahorse Toucan Wallaby Wombat
""".split()  # noqa: SIM905
_TRIES_WITHOUT_A_NUMBER = 20


def aliases_of(records: ClassRecords, students: Sequence[Entrant]) -> dict[Entrant, str]:
    """Each student keeps theirs from run to run, whatever they hand in later.

    A new one is drawn from the whole class's code. No student has that, and every copy of the folder does.
    """
    name = f"{records.key}.aliases.json"
    by_id: dict[str, str] = json.loads(records.store.read(name) or "{}")
    ids = {each: each.student.id for each in students if each.student}
    if newcomers := sorted(each for each in ids.values() if each not in by_id):
        secret, taken = digest(sorted(each.token for each in students)), set(by_id.values())
        for id in newcomers:
            by_id[id] = _draw(Random(digest([secret, id])), taken)
            taken.add(by_id[id])
        records.store.write(name, json.dumps(by_id).encode())
    return {entrant: by_id[id] for entrant, id in ids.items()}


def _draw(random: Random, taken: set[str]) -> str:
    def one(tries: int) -> str:
        number = f" {random.randrange(2, 100)}" if tries >= _TRIES_WITHOUT_A_NUMBER else ""
        return f"{random.choice(_FIRST_WORDS)} {random.choice(_ANIMALS)}{number}"

    return next(alias for alias in map(one, count()) if alias not in taken)
