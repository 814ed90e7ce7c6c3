"""The inspector as an rqt plugin: Plugins > Swarm > FS Hierarchy."""

import gc
import os
from typing import Any

from rqt_gui_py.plugin import Plugin


class FSHierarchy(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("FSHierarchy")
        # rqt leaves a value here that qtpy refuses. Without one, qtpy takes the Qt that is loaded.
        os.environ.pop("QT_API", None)
        from swarm_spi.inspector.qt.inspector import Inspector
        from swarm_spi.ros.operator.live_feed import Live

        # A full collection of garbage would look through all the modules, and pause the window.
        gc.freeze()
        self.inspector = Inspector(Live(context.node.context))
        if (number := context.serial_number()) > 1:
            self.inspector.setWindowTitle(f"{self.inspector.windowTitle()} ({number})")
        context.add_widget(self.inspector)

    def shutdown_plugin(self) -> None:
        self.inspector.shut_down()
        gc.unfreeze()

    def save_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        self.inspector.save(instance_settings.set_value)

    def restore_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        self.inspector.restore(instance_settings.value)
        # rqt starts at 600 by 450. From the second time on, the size is the user's own.
        if not instance_settings.all_keys():
            self.inspector.make_room()
