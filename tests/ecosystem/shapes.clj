(ns shapes (:gen-class))

(defprotocol Shape (area [shape]))
(defrecord Circle [radius] Shape (area [_] (* 3 radius radius)))
(defrecord Box [width height] Shape (area [_] (* width height)))

(defn -main []
  (let [shapes (for [i (range 1 20001)] (if (zero? (mod i 3)) (->Circle (mod i 10)) (->Box (mod i 7) (mod i 5))))]
    (println (into (sorted-map) (for [[kind all] (group-by class shapes)] [(.getName kind) (reduce + (map area all))])))))
