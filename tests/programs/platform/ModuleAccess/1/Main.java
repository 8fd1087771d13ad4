import java.lang.module.*;
import java.nio.file.Path;
import java.util.*;
import java.util.function.Supplier;

/** Bytecode may use a class of another module only if its module reads that one, and the package is exported to it. */
public class Main {
    public static void main(String[] args) throws Exception {
        Path folder = Path.of(Main.class.getResource("modules").toURI());
        for (boolean reads : new boolean[] {false, true}) {
            for (String exported : List.of("nothing", "to user", "opened")) {
                Configuration graph = ModuleLayer.boot().configuration().resolve(ModuleFinder.of(folder), ModuleFinder.of(), Set.of("user", "library"));
                ModuleLayer.Controller control = ModuleLayer.defineModulesWithOneLoader(graph, List.of(ModuleLayer.boot()), null);
                Module user = control.layer().findModule("user").get(), library = control.layer().findModule("library").get();
                if (reads) control.addReads(user, library);
                if (exported.equals("to user")) control.addExports(library, "inner", user);
                if (exported.equals("opened")) control.addOpens(library, "inner", user);
                System.out.println(reads + ", " + exported + ": " + use(user, "UsesApi") + "; " + use(user, "UsesInner"));
            }
        }
        try {
            Configuration graph = ModuleLayer.boot().configuration().resolve(ModuleFinder.of(folder), ModuleFinder.of(), Set.of("user"));
            ClassLoader loader = new ClassLoader() {};
            for (int i = 0; i < 2; i++) ModuleLayer.boot().defineModules(graph, name -> loader);
        } catch (LayerInstantiationException e) {
            System.out.println("defined twice");
        }
    }

    static Object use(Module user, String name) throws Exception {
        try {
            return ((Supplier<?>) Class.forName(user, "app." + name).getConstructor().newInstance()).get();
        } catch (IllegalAccessError e) {
            return e.getMessage();
        }
    }
}
