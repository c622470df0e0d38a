#pragma once

#define ORRERY_VERSION "0.2.0"
