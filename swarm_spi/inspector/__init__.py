"""The inspector: a window on a running or recorded swarm.

A ``feed`` supplies snapshots, ``history`` keeps them, and the views in ``qt`` draw one of them.
``plugin`` puts the widget in rqt. Nothing outside ``qt`` and ``plugin`` imports Qt.
"""
