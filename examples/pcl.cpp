// Labels a PCL cloud from C++: pcl MODEL INPUT.pcd OUTPUT.pcd
#include <pcl/io/pcd_io.h>
#include <pcl/point_types.h>
#include <pcsem/pcsem.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZRGBL>;

template <typename Type> using Handle = std::unique_ptr<Type, void (*)(Type *)>;

// Make one for each thread, and use it for frame after frame: it keeps its buffers.
class Labeller {
  public:
    explicit Labeller(const char *model_path) {
        open(context, pcsem_context_create, nullptr);
        open(model, pcsem_model_load, context.get(), model_path);
        open(infer, pcsem_infer_create, context.get(), model.get(), nullptr);
        open(scene, pcsem_scene_create, context.get());
    }

    void label(Cloud &cloud) {
        if (cloud.empty()) {
            return;
        }
        // The stride steps over PCL's padding, and "rgb" is known to be packed colour.
        const size_t stride = sizeof cloud[0];
        check(
            pcsem_scene_set_points(scene.get(), cloud.size(), PCSEM_FLOAT32, &cloud[0].x, stride));
        check(pcsem_scene_set_field(scene.get(), "rgb", PCSEM_UINT32, &cloud[0].rgba, stride));
        const pcsem_labels *labels = nullptr;
        check(pcsem_infer_label(infer.get(), scene.get(), &labels));
        for (size_t i = 0; i < cloud.size(); i++) {
            cloud[i].label = static_cast<uint32_t>(std::max(labels->codes[i], 0));
        }
    }

  private:
    void check(pcsem_status status) const {
        if (status != PCSEM_OK) {
            throw std::runtime_error(context ? pcsem_context_error(context.get()) : "no context");
        }
    }

    template <typename Type, typename Create, typename... Arguments>
    void open(Handle<Type> &handle, Create create, Arguments... arguments) {
        Type *made = nullptr;
        check(create(&made, arguments...));
        handle.reset(made);
    }

    // Members are destroyed last to first, so the context outlives the rest.
    Handle<pcsem_context> context{nullptr, pcsem_context_free};
    Handle<pcsem_model> model{nullptr, pcsem_model_free};
    Handle<pcsem_infer> infer{nullptr, pcsem_infer_free};
    Handle<pcsem_scene> scene{nullptr, pcsem_scene_free};
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 4) {
        std::cerr << "usage: pcl MODEL INPUT.pcd OUTPUT.pcd\n";
        return 2;
    }
    try {
        Cloud cloud;
        if (pcl::io::loadPCDFile(argv[2], cloud) != 0) {
            return 1;
        }
        Labeller(argv[1]).label(cloud);
        return pcl::io::savePCDFileBinary(argv[3], cloud) == 0 ? 0 : 1;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
