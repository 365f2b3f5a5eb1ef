"""One driver for each agent protocol. Only the one in use is imported."""

from agentcal_desktop.runner.run import Driver, Run


def driver_for(run: Run) -> Driver:
    from agentcal_desktop.runner.drivers.command import CommandDriver

    return CommandDriver(run)
