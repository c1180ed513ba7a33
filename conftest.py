# pytest.ini names the plugin too: that survives --noconftest, and this survives `-o addopts=`.
pytest_plugins = ["dojo.plugin"]
