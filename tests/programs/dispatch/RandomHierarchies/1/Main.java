/** Calls in random hierarchies, which javac would refuse, select the specified method or throw the specified error. */
public class Main {
    public static void main(String[] args) throws Exception {
        String probes = new String(Main.class.getResourceAsStream("probes.txt").readAllBytes());
        for (String probe : probes.split("\n")) {
            java.util.List<String> outcomes = new java.util.ArrayList<>();
            var calls = (java.util.function.IntFunction<?>) Class.forName(probe).getConstructor().newInstance();
            for (int call = 0; ; call++) {
                try {
                    Object outcome = calls.apply(call);
                    if (outcome == null) break;
                    outcomes.add(outcome.toString());
                } catch (LinkageError e) {
                    // For conflicting defaults HotSpot's invokeinterface throws a subclass of the specified error.
                    boolean isBlurred = probe.contains("Interface") && e instanceof AbstractMethodError;
                    outcomes.add(isBlurred ? "ICCE" : e.getClass().getSimpleName().replaceAll("[a-z]", ""));
                }
            }
            System.out.println(probe + " " + outcomes);
        }
    }
}
