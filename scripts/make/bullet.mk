# Debian builds Bullet with fused multiply-add for every processor that always has it, which x86-64 does not.
# There the parts that Orrery calls are compiled again without it, from Debian's source package, and take the
# place of the shared libraries'. See docs/determinism.md.
ifeq ($(IS_X86_64),)

# A tree of the installed version's source. If it is empty, the system's Bullet is used as it is.
BULLET_SOURCE ?= $(if $(BULLET_VERSION),$(BUILD)/bullet)
BULLET_VERSION := $(shell dpkg-query -W -f '$${source:Version}\n' libbullet-dev 2>/dev/null | head -n 1)

# `make test-arm64` fails if a part is missing here.
BULLET_PARTS := LinearMath/btAlignedAllocator \
    $(addprefix BulletCollision/BroadphaseCollision/,btDbvt btQuantizedBvh) \
    $(addprefix BulletCollision/CollisionShapes/,btCollisionShape btConcaveShape btConeShape btConvexInternalShape \
        btConvexShape btCylinderShape btHeightfieldTerrainShape btOptimizedBvh btSphereShape btStridingMeshInterface \
        btTriangleCallback btTriangleIndexVertexArray) \
    $(addprefix BulletCollision/NarrowPhaseCollision/,btConvexCast btGjkEpa2 btSubSimplexConvexCast \
        btVoronoiSimplexSolver)
BULLET_OBJECTS := $(if $(BULLET_SOURCE),$(BULLET_PARTS:%=$(BUILD)/objects/bullet/%.o))

OBJECTS += $(BULLET_OBJECTS)
$(ARCHIVE): $(BULLET_OBJECTS)
$(BUILD)/objects/sim/fingerprint.c.o: C_FLAGS += $(if $(BULLET_SOURCE),,-DBULLET_MAY_FUSE)

$(BUILD)/bullet/VERSION:
	@echo "Fetching Debian's source of Bullet $(BULLET_VERSION) into $(@D)"
	@scripts/fetch_debian $(@D) source bullet=$(BULLET_VERSION) || { \
	    echo "Bullet's source could not be fetched. Give make BULLET_SOURCE=FOLDER for a copy of your own, or"; \
	    echo "BULLET_SOURCE= to use the system's Bullet, whose results differ from x86-64's."; exit 1; } >&2

$(BUILD)/objects/bullet/%.o: $(BULLET_SOURCE)/VERSION
	@mkdir -p $(@D)
	@echo "CXX bullet/$*.cpp"
	@$(CXX) -I$(BULLET_SOURCE)/src -O2 -DNDEBUG -w $(ARITHMETIC_FLAGS) -fPIC -c -o $@ $(BULLET_SOURCE)/src/$*.cpp

endif
