import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;

/** More selectors are called on one class than its interface table has slots, and on two classes at each call. */
public class WideInterface {
    static int asCollection(Collection<Integer> c) {
        c.add(1);
        c.addAll(List.of(2, 3));
        c.remove(2);
        return c.size() + c.toArray().length + c.iterator().next() + (c.contains(3) && !c.isEmpty() ? 1 : 0);
    }

    static int asQueue(Queue<Integer> q) {
        q.add(4);
        q.offer(5);
        return q.size() + q.peek() + q.element() + q.poll() + q.remove() + q.iterator().next() + (q.isEmpty() ? 1 : 0);
    }

    static int asDeque(Deque<Integer> d) {
        d.add(6);
        d.addFirst(7);
        d.addLast(8);
        d.offer(9);
        d.offerFirst(10);
        d.offerLast(11);
        d.push(12);
        int sum = d.getFirst() + d.getLast() + d.peek() + d.peekFirst() + d.peekLast() + d.element() + d.size();
        sum += d.iterator().next() + d.descendingIterator().next() + (d.contains(8) ? 1 : 0);
        sum += d.pop() + d.poll() + d.pollFirst() + d.pollLast() + d.removeFirst() + d.removeLast() + d.remove();
        d.clear();
        return sum;
    }

    public static void main(String[] args) {
        List<Deque<Integer>> deques = List.of(new LinkedList<>(), new ArrayDeque<>());
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            Deque<Integer> deque = deques.get(i % 2);
            sum = sum * 31 + asCollection(deque) + asQueue(deque) + asDeque(deque);
        }
        System.out.println(sum);
    }
}
