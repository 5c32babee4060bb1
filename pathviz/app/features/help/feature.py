"""The action that opens the help dialog."""

from pathviz.app.shell.actions import dialog_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dialog

HELP = Dialog("Keys and mouse", size=(1180, 0))
FEATURE = Feature(actions=(dialog_action("help.keys", "Keys and mouse", HELP),))
