/** Three calls in one loop: one that always meets the same class, one that meets a new class halfway, a final one. */
public class Zoo {
    abstract static class Animal {
        int meals;

        abstract int legs();
        final void feed() { meals++; }
    }

    static class Dog extends Animal { @Override int legs() { return 4; } }
    static class Hen extends Animal { @Override int legs() { return 2; } }
    static class Cat extends Animal { @Override int legs() { return 4; } }

    interface Keeper { int portion(int legs); }
    static class Vet implements Keeper { @Override public int portion(int legs) { return 10 * legs; } }

    static long feedAll(Animal[] animals, Keeper keeper) {
        long grams = 0;
        for (Animal animal : animals) {
            animal.feed();
            int legs = animal.legs();
            grams += keeper.portion(legs);
        }
        return grams;
    }

    public static void main(String[] args) {
        Animal[] animals = {new Dog(), new Hen(), new Dog(), new Dog()};
        System.out.println("Dogs and a hen ate " + season(animals) + " grams");
        animals[2] = new Cat();
        System.out.println("With a cat they ate " + season(animals) + " grams");
    }

    static long season(Animal[] animals) {
        Keeper keeper = new Vet();
        long grams = 0;
        for (int round = 0; round < 1_000_000; round++) grams += feedAll(animals, keeper);
        return grams;
    }
}
