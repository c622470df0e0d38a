# `make install`, `make uninstall` and `make deb`. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

INSTALL_FOLDERS = DESTDIR='$(DESTDIR)' BINDIR='$(BINDIR)' DATADIR='$(DATADIR)' UNITDIR='$(UNITDIR)' \
                  ZSHDIR='$(ZSHDIR)'

.PHONY: install uninstall deb

install: all
	@$(INSTALL_FOLDERS) scripts/package/files.sh install $(BUILD)/orrery

uninstall:
	@$(INSTALL_FOLDERS) scripts/package/files.sh uninstall

deb:
	@scripts/setup package
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@scripts/package/deb.sh $(BUILD)/orrery $(BUILD)
