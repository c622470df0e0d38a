#pragma once

#define ORRERY_VERSION "0.3.0"
