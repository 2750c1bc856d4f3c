"""Importing this lets a second Ctrl-C end a call that does not come back, unless the program handles Ctrl-C itself."""

import signal
import threading

import _reckon as core

if (
    threading.current_thread() is threading.main_thread()
    and signal.getsignal(signal.SIGINT) is signal.default_int_handler
):
    core.heed_second_interrupt()
