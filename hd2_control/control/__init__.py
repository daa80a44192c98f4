"""The tracking controllers. To add one, write its file and register it here."""

from hd2_control.control.controller import Controller
from hd2_control.control.kanayama import Kanayama, KanayamaObserver
from hd2_control.control.nioc import Nioc
from hd2_control.control.nioc_paper import NiocPaper

CONTROLLERS: dict[str, type[Controller]] = {
    "nioc": Nioc,
    "nioc_paper": NiocPaper,
    "kanayama": Kanayama,
    "kanayama_observer": KanayamaObserver,
}
