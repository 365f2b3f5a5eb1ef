from agentcal_desktop.services.api.routing import Routes

route = Routes()
