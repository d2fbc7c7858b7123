# Everything is built under $(BUILD). Sources are found by folder, so a new file needs no line here.
#   make demo | test | referee | browser | examples | lint | sanitize | fuzz | bench | figures | docs | format | clean
#   make sanitize-threads | install | uninstall | deb

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
CFLAGS ?= -O2 -g1
CXXFLAGS ?= -O2
THREE ?= /usr/share/javascript/three/three.module.js
LIBRARIES := yaml-0.1 lua5.4 libpcre2-8 libxxhash liblz4 jansson stb

VERSION := $(shell sed -n 's/^.define PLUSH_VERSION "\(.*\)"/\1/p' include/plush/base.h)
# Public structs may change with the minor version, so the soname holds it.
SONAME := libplush.so.$(basename $(VERSION))

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wvla -Wno-missing-field-initializers
# No contraction: results must not depend on which multiplications the compiler chooses to fuse.
LANGUAGE := -std=c17 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -pthread
# One set of objects serves the program and the shared library. Only what is marked PLUSH_API is exported.
LINKAGE := -fPIC -fvisibility=hidden -fno-semantic-interposition
INCLUDES := -Iinclude -Isrc -I. $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES)))
COMPILE = $(CC) $(LANGUAGE) $(LINKAGE) $(WARNINGS) $(INCLUDES) $(CFLAGS) -MMD -MP
CXX_FLAGS := -std=c++17 -ffp-contract=off -fvisibility=hidden -Iinclude -Isrc \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags bullet))
LDLIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(LIBRARIES)) -lm -pthread
EXPORT := '-Wl,--export-dynamic-symbol=plush_*'

ifeq ($(shell uname -m),x86_64)
FLAGS_avx2 := -mavx2 -mbmi2
FLAGS_avx512 := $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl
endif

comma := ,
find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %_simd.c,$(1))) \
	$(foreach level,baseline avx2 avx512,$(patsubst %.c,$(BUILD)/obj/%.$(level).o,$(filter %_simd.c,$(1))))

CLI_SOURCES := $(call find,src/cli src/view,*.c)
NODE_SOURCES := $(call find,nodes,*.c)
LIB_SOURCES := $(filter-out $(CLI_SOURCES),$(call find,src engine,*.c)) $(NODE_SOURCES)
HEADERS := $(filter-out src/view/%,$(call find,include src engine nodes,*.h))
PAGE := $(call find,src/view/page,*.*) $(THREE)
TEMPLATES := $(call find,graphs/templates,*.yaml)
SUPPORT_SOURCES := $(call find,tests/support,*.c)
TESTS := $(patsubst %.c,$(BUILD)/%,$(call find,tests,*_test.c))
BENCHES := $(patsubst %.c,$(BUILD)/%,$(call find,tests/bench,*.c))
BULLET := src/sim/rigid/bullet
LIB_OBJECTS := $(call objects,$(LIB_SOURCES)) $(BUILD)/catalog.o $(BUILD)/bullet_module.o

.PHONY: all demo test tests referee browser examples lint sanitize fuzz fuzzers bench figures docs format clean FORCE
.PHONY: sanitize-build sanitize-threads install uninstall deb
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/plush $(BUILD)/libplush.so $(BUILD)/plush-uninstalled.pc

# The program holds the whole library, so that it starts sooner and runs from anywhere, and exports it to plug-ins.
$(BUILD)/plush: $(call objects,$(CLI_SOURCES)) $(BUILD)/page.o $(LIB_OBJECTS)
	@echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) $(EXPORT) -o $@ $^ $(LDLIBS)

# It is never unloaded, since its threads may outlive their last caller.
$(BUILD)/$(SONAME): $(LIB_OBJECTS)
	@echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-Bsymbolic-functions,-z,nodelete \
		-o $@ $^ $(LDLIBS)

$(BUILD)/libplush.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/libplush.a: $(LIB_OBJECTS)
	@rm -f $@ && $(AR) rcsT $@ $^

# Rewrites a file only if its text changes, so that what depends on it is not rebuilt for nothing.
update = mkdir -p $(@D) && $(1) >$@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# With $(BUILD) on PKG_CONFIG_PATH, programs and plug-ins build against the checkout.
$(BUILD)/plush-uninstalled.pc: FORCE
	@$(call update,printf '%s\n' 'Name: plush' 'Description: plush as built' 'Version: $(VERSION)' \
		'Cflags: -I"$(CURDIR)/include"' \
		'Libs: -L"$(abspath $(BUILD))" -Wl$(comma)-rpath$(comma)"$(abspath $(BUILD))" -lplush')

$(BUILD)/flags: FORCE
	@$(call update,{ echo '$(COMPILE)'; $(CC) --version; pkg-config --modversion $(LIBRARIES) bullet; })

$(BUILD)/catalog.c: $(BUILD)/flags FORCE
	@$(call update,scripts/catalog.sh $(BUILD)/flags $(LIB_SOURCES) $(BULLET).cpp $(HEADERS) $(TEMPLATES))

$(BUILD)/catalog.o: $(BUILD)/catalog.c
	$(COMPILE) -c $< -o $@

# The one C++ file is a shared object inside the program, which loads it, and so Bullet, only to simulate rigid bodies.
$(BUILD)/bullet.so: $(BULLET).cpp $(BULLET).h $(BUILD)/flags
	@echo "  CXX $<" && $(CXX) $(CXX_FLAGS) $(WARNINGS) $(CXXFLAGS) -shared -fPIC -o $@ $< \
		-Wl,--as-needed $(shell pkg-config --silence-errors --libs bullet)

# A compiler cache would not see that the embedded file has changed.
$(BUILD)/bullet_module.o: $(BULLET)_module.S $(BUILD)/bullet.so
	@CCACHE_DISABLE=1 $(CC) -DMODULE='"$(BUILD)/bullet.so"' -c $< -o $@

$(BUILD)/page.o: scripts/embed.sh $(PAGE) $(BUILD)/flags
	@scripts/embed.sh $(PAGE) | CCACHE_DISABLE=1 $(CC) -Isrc -x c -c - -o $@

define object_rule
$$(BUILD)/obj/%$(1).o: %.c $$(BUILD)/flags
	@mkdir -p $$(@D) && echo "  CC $$<$(1)" && $$(COMPILE) $(2) -c $$< -o $$@
endef
$(eval $(call object_rule,,))
$(foreach level,baseline avx2 avx512,$(eval $(call object_rule,.$(level),-DSIMD_SUFFIX=$(level) $(FLAGS_$(level)))))

$(BUILD)/support.a: $(call objects,$(SUPPORT_SOURCES))
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/support.a $(BUILD)/libplush.a
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) $(EXPORT) -o $@ $^ $(LDLIBS) -lcmocka

tests: all $(TESTS)

test: tests
	@PLUSH=$(abspath $(BUILD)/plush) tests/run.sh $(TESTS)

referee: all
	@PLUSH=$(abspath $(BUILD)/plush) scripts/python.sh tests/referee/run.py $(ONLY)

browser: $(BUILD)/plush
	@PLUSH=$(abspath $(BUILD)/plush) python3 -B -m unittest discover -v -s tests/browser -p '*_test.py' -k '*$(ONLY)*'

examples: all
	@PLUSH=$(abspath $(BUILD)/plush) python3 -B -m unittest discover -v -s tests/docs -p '*_test.py' -k '*$(ONLY)*'

# LeakSanitizer can misjudge the thread storage of a library loaded late, such as Embree, and crash scanning it.
# sanitize-build only builds.
sanitize sanitize-build:
	@ASAN_OPTIONS=intercept_tls_get_addr=0 $(MAKE) BUILD=$(BUILD)/sanitize $(if $(filter sanitize,$@),test,tests) \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

# Those that do the most side by side. ONLY=all takes every test.
THREADED := unit/base/base unit/lua/wrangle properties/allocation \
	$(addprefix graphs/,charfx cloth evaluator fur host io program quality render rigid script wrangle)
CLANG ?= clang

# The viewer's server comes last. It leaves without waiting long for its threads, which would count as leaks.
sanitize-threads: export TSAN_OPTIONS = halt_on_error=1 suppressions='$(CURDIR)/tests/threads.supp'
sanitize-threads:
	@$(MAKE) BUILD=$(BUILD)/threads CC='$(CLANG)' CXX=clang++ test CFLAGS='-O1 -g1 -fsanitize=thread' \
		$(if $(filter all,$(ONLY)),,TESTS='$(THREADED:%=$(BUILD)/threads/tests/%_test)')
	@TSAN_OPTIONS="$$TSAN_OPTIONS report_thread_leaks=0" PLUSH=$(abspath $(BUILD)/threads/plush) \
		python3 -B -m unittest discover -s tests/browser -p server_test.py

fuzz: $(BUILD)/plush
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang fuzzers \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
	@BUILD=$(abspath $(BUILD)) tests/fuzz/run.sh $(ONLY)

fuzzers: $(patsubst %.c,$(BUILD)/%,$(call find,tests/fuzz,*_fuzz.c))

# The readers need under half of the sources, and instrumented code is slow to compile.
$(BUILD)/readers.a: $(call objects,$(call find,$(addprefix src/,base value geo formats anim),*.c))
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/readers.a
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

bench: $(BUILD)/plush $(BENCHES)
	@BUILD=$(abspath $(BUILD)) scripts/python.sh tests/bench/run.py $(ONLY)

figures: $(BUILD)/plush
	@BUILD=$(abspath $(BUILD)) scripts/python.sh tests/bench/run.py --page docs/figures.md

PACKAGE = BUILD='$(BUILD)' VERSION=$(VERSION) SONAME=$(SONAME) CC='$(CC)'
export DESTDIR PREFIX LIBDIR ZSHDIR

install: all
	@$(PACKAGE) scripts/package/install.sh $@

uninstall:
	@$(PACKAGE) scripts/package/install.sh $@

deb: all
	@$(PACKAGE) scripts/package/deb.sh

demo: $(BUILD)/plush
	$(BUILD)/plush run graphs/shots/rabbit_run.yaml --out out/demo

docs: $(BUILD)/plush
	$(BUILD)/plush nodes --markdown >docs/nodes.md

lint:
	@CXX_FLAGS='$(CXX_FLAGS)' scripts/lint.sh $(LANGUAGE) $(INCLUDES)

format:
	@clang-format -i $(call find,include src engine nodes tests,*.[ch]) $(BULLET).cpp

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/obj,*.d)
