# `make install`, `make uninstall` and `make deb`. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions

INSTALL_FOLDERS = DESTDIR='$(DESTDIR)' BINDIR='$(BINDIR)' DATADIR='$(DATADIR)' UNITDIR='$(UNITDIR)' \
                  ZSHDIR='$(ZSHDIR)' LIBDIR='$(LIBDIR)' INCLUDEDIR='$(INCLUDEDIR)' STATIC_LINK='$(STATIC_LINK)'

PACKAGE_FOLDER ?= $(BUILD)

.PHONY: install uninstall deb packages

install: all library
	@$(INSTALL_FOLDERS) scripts/package/files.sh install $(BUILD)/orrery

uninstall:
	@$(INSTALL_FOLDERS) scripts/package/files.sh uninstall

deb:
	@scripts/setup package
	@$(MAKE) --no-print-directory -j$(JOBS) library
	@$(MAKE) --no-print-directory packages

packages:
	@STATIC_LINK='$(STATIC_LINK)' scripts/package/deb.sh $(BUILD)/orrery $(PACKAGE_FOLDER)
