// The metrics that are labelled by world. They are read from the worlds when they are asked for.
#pragma once

#include "base/metrics.h"
#include "server/host/host.h"

typedef void MetricVisit(const Metric *metric, void *context);

// Those of one name come together.
void world_metrics_visit(Host *host, MetricVisit *visit, void *context);
