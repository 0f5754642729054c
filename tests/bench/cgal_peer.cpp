#include "cgal_peer.h"

#include <CGAL/Classification.h>
#include <CGAL/Real_timer.h>
#include <CGAL/Simple_cartesian.h>

#include <fstream>
#include <numeric>

namespace {

namespace classification = CGAL::Classification;
using Kernel = CGAL::Simple_cartesian<double>;
using Indices = std::vector<std::size_t>;
using PointMap = CGAL::Pointer_property_map<Kernel::Point_3>::type;
using Generator = classification::Point_set_feature_generator<Kernel, Indices, PointMap>;
using Forest = classification::ETHZ::Random_forest_classifier;

constexpr std::size_t scales = 5;
constexpr std::size_t trees = 25;
constexpr std::size_t depth = 20;

class Column : public classification::Feature_base {
    const float *values;

  public:
    explicit Column(const float *given) : values(given) {
    }
    float value(std::size_t index) override {
        return values[index];
    }
};

/* A cloud in CGAL's types. The features point into it, and into the generator. */
struct Cloud {
    const cgal_cloud &given;
    Indices indices;
    std::vector<Kernel::Point_3> points;
    std::vector<CGAL::IO::Color> colours;
    std::unique_ptr<Generator> generator;
    classification::Feature_set features;

    explicit Cloud(const cgal_cloud &cloud) : given(cloud), indices(cloud.count) {
        std::iota(indices.begin(), indices.end(), 0);
        for (std::size_t i : indices) {
            /* CGAL's features are floats, so map coordinates need a local origin. */
            const double *xyz = cloud.xyz + 3 * i;
            points.emplace_back(xyz[0] - cloud.xyz[0], xyz[1] - cloud.xyz[1], xyz[2]);
            if (cloud.rgb) {
                colours.emplace_back(cloud.rgb[3 * i], cloud.rgb[3 * i + 1], cloud.rgb[3 * i + 2]);
            }
        }
    }

    void describe(float voxel) {
        generator = std::make_unique<Generator>(indices, PointMap(points.data()), scales, voxel);
        features.begin_parallel_additions();
        generator->generate_point_based_features(features);
        if (given.rgb) {
            generator->generate_color_based_features(features, CGAL::make_property_map(colours));
        }
        if (given.echoes) {
            generator->generate_echo_based_features(features,
                                                    CGAL::make_property_map(given.echoes));
        }
        features.end_parallel_additions();
        if (given.intensity) {
            features.add<Column>(given.intensity);
        }
    }
};

void name_labels(classification::Label_set &labels, std::size_t count) {
    for (std::size_t k = 0; k < count; k++) {
        labels.add(std::to_string(k).c_str());
    }
}

} // namespace

double cgal_train(const cgal_cloud *clouds, size_t cloud_count, size_t class_count, float voxel,
                  const char *model_path) {
    CGAL::Real_timer timer;
    std::vector<std::vector<float>> columns;
    std::vector<int> truth;
    for (const cgal_cloud *given = clouds; given < clouds + cloud_count; given++) {
        Cloud cloud(*given);
        timer.start();
        cloud.describe(voxel);
        columns.resize(cloud.features.size());
        for (std::size_t i : cloud.indices) {
            if (given->classes[i] >= 0) {
                truth.push_back(given->classes[i]);
                for (std::size_t f = 0; f < columns.size(); f++) {
                    columns[f].push_back(cloud.features[f]->value(i));
                }
            }
        }
        timer.stop();
    }
    classification::Label_set labels;
    classification::Feature_set features;
    name_labels(labels, class_count);
    for (const std::vector<float> &column : columns) {
        features.add<Column>(column.data());
    }
    Forest forest(labels, features);
    timer.start();
    forest.train(truth, true, trees, depth);
    timer.stop();
    std::ofstream file(model_path, std::ios::binary);
    forest.save_configuration(file);
    return timer.time();
}

double cgal_label(const cgal_cloud *given, size_t class_count, float voxel,
                  const char *model_path) {
    CGAL::Real_timer timer;
    Cloud cloud(*given);
    timer.start();
    cloud.describe(voxel);
    timer.stop();

    classification::Label_set labels;
    name_labels(labels, class_count);
    Forest forest(labels, cloud.features);
    std::ifstream file(model_path, std::ios::binary);
    forest.load_configuration(file);
    std::vector<int> found(given->count);
    timer.start();
    classification::classify<CGAL::Parallel_tag>(cloud.indices, labels, forest, found);
    timer.stop();
    std::copy(found.begin(), found.end(), given->classes);
    return timer.time();
}
