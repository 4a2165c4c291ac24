# make -C bindings/c [install | header] [PREFIX=/usr/local] [LIBDIR=PREFIX/lib] [DESTDIR=...]
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO_TARGET_DIR ?= ../../target
BUILT ?= $(CARGO_TARGET_DIR)/release
HEADER ?= include/rhomap.h

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)
SONAME := librhomap.so.$(basename $(VERSION))

.PHONY: all install header

all:
	cargo build --locked --release --package rhomap-c

# Builds only what is missing, so that `sudo make install` needs no cargo.
$(BUILT)/librhomap_c.so:
	$(MAKE) all

install: $(BUILT)/librhomap_c.so
	install -D -m 644 include/rhomap.h "$(DESTDIR)$(PREFIX)/include/rhomap.h"
	install -D -m 644 $(BUILT)/librhomap_c.a "$(DESTDIR)$(LIBDIR)/librhomap.a"
	install -m 755 $(BUILT)/librhomap_c.so "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/librhomap.so"
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' rhomap.pc.in \
		>"$(DESTDIR)$(LIBDIR)/pkgconfig/rhomap.pc"

header:
	cbindgen --quiet --config cbindgen.toml --output $(HEADER) src/lib.rs
