"""The frame around the pages: sidebar, toasts and the sliding panel."""
